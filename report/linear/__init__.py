"""Linear and logistic fits."""

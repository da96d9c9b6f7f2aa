"""The unattended job. Finding that nothing is due loads neither pandas nor a renderer."""

"""Which calendar a ticker trades on, from Yahoo's way of spelling symbols."""

import re

FUTURES, CURRENCIES, EVERY_DAY, UNKNOWN = "futures", "currencies", "24/7", "24/5"

_SUFFIXES = {
    "ASEX": "AT", "BVMF": "SA", "XAMS": "AS", "XASX": "AX", "XBKK": "BK", "XBOG": "CL",
    "XBOM": "BO NS", "XBRU": "BR", "XBSE": "RO", "XBUD": "BD", "XBUE": "BA", "XCSE": "CO",
    "XDUB": "IR", "XDUS": "DU", "XETR": "DE", "XFRA": "F", "XHAM": "HM", "XHEL": "HE",
    "XHKG": "HK", "XICE": "IC", "XIDX": "JK", "XIST": "IS", "XJSE": "JO", "XKLS": "KL",
    "XKRX": "KS KQ", "XLIS": "LS", "XLON": "L IL", "XMAD": "MC", "XMEX": "MX", "XMIL": "MI",
    "XNYS": "A B US", "XNZE": "NZ", "XOSL": "OL", "XPAR": "PA", "XPHS": "PS", "XPRA": "PR",
    "XSAU": "SR", "XSES": "SI", "XSGO": "SN", "XSHG": "SS SZ", "XSTO": "ST", "XSTU": "SG",
    "XSWX": "SW", "XTAE": "TA", "XTAI": "TW TWO", "XTKS": "T", "XTSE": "TO V CN NE",
    "XWAR": "WA", "XWBO": "VI", FUTURES: "CBT CME CMX NYB NYM",
}  # fmt: skip

_INDICES = {
    "BVMF": "BVSP", "XAMS": "AEX", "XASX": "AXJO AORD", "XBOM": "BSESN NSEI NSEBANK",
    "XBRU": "BFX", "XETR": "GDAXI MDAXI STOXX STOXX50E", "XHKG": "HSI HSCE", "XIDX": "JKSE",
    "XKLS": "KLSE", "XKRX": "KS11 KQ11 KS200", "XLON": "FTSE FTMC", "XMAD": "IBEX",
    "XMEX": "MXX", "XNZE": "NZ50", "XPAR": "FCHI N100", "XSES": "STI", "XSTO": "OMX",
    "XSWX": "SSMI", "XTAI": "TWII", "XTKS": "N225", "XTSE": "GSPTSE",
    "XNYS": "GSPC SPX DJI DJT IXIC NDX NYA RUT SOX OEX VIX VXN VVIX IRX FVX TNX TYX",
}  # fmt: skip


def calendar_name(ticker: str) -> str:
    """A symbol that is not recognised gets the whole UTC day, so its bars are never used early."""
    symbol = ticker.upper()
    if symbol.endswith("=X"):
        return CURRENCIES
    if symbol.endswith("=F"):
        return FUTURES
    if re.search(r"-(USD[TC]?|EUR|GBP|JPY|KRW|CAD|AUD|INR|CNY|BTC|ETH)$", symbol):
        return EVERY_DAY
    if "." in symbol:
        return _find(symbol.rpartition(".")[2], _SUFFIXES)
    if symbol.startswith("^"):
        return _find(symbol[1:], _INDICES)
    return "XKRX" if re.fullmatch(r"\d{6}", symbol) else "XNYS"


def can_split(ticker: str) -> bool:
    return not (ticker.startswith("^") or calendar_name(ticker) in (FUTURES, CURRENCIES, EVERY_DAY))


def _find(word: str, table: dict[str, str]) -> str:
    return next((name for name, words in table.items() if word in words.split()), UNKNOWN)

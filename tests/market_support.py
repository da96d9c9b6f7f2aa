"""Made-up prices, and stand-ins on loopback for Yahoo and for a mail server."""

import email
import email.policy
import json
import socket
import ssl
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
import pandas as pd
import pytest

from report.config.load import load_config
from report.market.prices.sessions import load_exchange
from report.market.prices.symbols import calendar_name
from report.market.table import load_table

MORNING = "2024-09-23T07:30+09:00"
"""A Monday in Seoul, before the open."""
NOT_FOUND = {"code": "Not Found", "description": "No data found, symbol may be delisted"}


@pytest.fixture(scope="session")
def cache_home(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def own_cache(cache_home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_home))


def sessions(ticker, start="2023-06-01", end="2024-12-30"):
    exchange = load_exchange(calendar_name(ticker), 2018, 2027)
    return pd.DatetimeIndex(
        [day for day in pd.date_range(start, end) if exchange.is_session(day.date())], name="Date"
    )


def walk(days, seed, returns=None, overnight=0.3):
    """Bars whose close moves by `returns`, of which `overnight` is over by the open."""
    random = np.random.default_rng(seed)
    returns = random.normal(0, 0.01, len(days)) if returns is None else np.asarray(returns)
    close = 100 * np.cumprod(1 + returns)
    before = close / (1 + returns)
    opening = before * (1 + overnight * returns + random.normal(0, 0.003, len(days)))
    reach = 1 + random.uniform(0.001, 0.01, (2, len(days)))
    high, low = np.maximum(opening, close) * reach[0], np.minimum(opening, close) / reach[1]
    return pd.DataFrame({"Open": opening, "High": high, "Low": low, "Close": close}, days).round(4)


def made_up_market(start="2023-06-01", end="2024-12-30", overnight=0.8):
    """AAA.KS follows SPY's latest move; ^KS11 and BBB.KS follow nothing."""
    spy, seoul = walk(sessions("SPY", start, end), 1), sessions("AAA.KS", start, end)
    known = spy["Close"].asof(seoul - pd.Timedelta(days=1))
    noise = np.random.default_rng(2).normal(0, 0.01, len(seoul))
    follower = walk(seoul, 3, known.pct_change().fillna(0).to_numpy() + noise, overnight)
    return {"AAA.KS": follower, "SPY": spy, "^KS11": walk(seoul, 4), "BBB.KS": walk(seoul, 5)}


def write_prices(folder, bars):
    folder.mkdir(parents=True, exist_ok=True)
    for ticker, frame in bars.items():
        frame.to_csv(folder / f"{ticker}.csv", index_label="Date")
    return folder


def market_config(**market):
    return load_config(None, {f"market.{key}": value for key, value in market.items()})


def dataset(now=MORNING, **market):
    return load_table(market_config(**market), datetime.fromisoformat(now))


def chart(bars, zone="Asia/Seoul", period=(0, 0)):
    """A reply in the form of Yahoo's chart service."""
    stamps = (bars.index + pd.Timedelta(hours=9, minutes=30)).tz_localize(zone).as_unit("s").asi8
    values = bars.astype(object).where(bars.notna(), None)
    hours = {"timezone": "KST", "start": period[0], "end": period[1], "gmtoffset": 32400}
    meta = {
        "currency": "KRW", "instrumentType": "EQUITY", "exchangeTimezoneName": zone,
        "validRanges": ["1d", "5d"], "priceHint": 2, "regularMarketTime": int(stamps[-1]),
        "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), hours),
    }  # fmt: skip
    quote = {name.lower(): values[name].tolist() for name in ("Open", "High", "Low", "Close")}
    indicators = {
        "quote": [quote | {"volume": [0] * len(bars)}],
        "adjclose": [{"adjclose": values.get("Adj Close", values["Close"]).tolist()}],
    }
    result = {"meta": meta, "timestamp": stamps.tolist(), "indicators": indicators}
    return {"chart": {"result": [result], "error": None}}


class YahooHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if "/chart/" not in address.path:
            body = '{"quoteResponse":{"result":[]}}' if "/v7/" in address.path else "crumb"
            return self.answer(200, body)
        ticker, query = unquote(address.path.rpartition("/")[2]), parse_qs(address.query)
        first = int(query.get("period1", [0])[0])
        self.server.requests.append((ticker, first))
        reply = self.server.replies.get(
            ticker, (404, {"chart": {"result": None, "error": NOT_FOUND}})
        )
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if isinstance(reply, pd.DataFrame):
            zone = "America/New_York" if calendar_name(ticker) == "XNYS" else "Asia/Seoul"
            reply = chart(reply[reply.index >= pd.Timestamp(first, unit="s")], zone)
        if reply is None:
            return self.connection.shutdown(socket.SHUT_RDWR)
        return self.answer(*(reply if isinstance(reply, tuple) else (200, reply)))

    def answer(self, status, body):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def yahoo(monkeypatch, tmp_path):
    """Every request of the real yfinance client goes to this server.

    `replies[ticker]` is bars, a chart, a status with a body, None to drop the connection, or a
    list of these to give in turn. `requests` holds each ticker asked for, with the range's start.
    """
    import curl_cffi.requests
    import yfinance.base

    server = ThreadingHTTPServer(("127.0.0.1", 0), YahooHandler)
    server.replies, server.requests = {}, []
    real_request = curl_cffi.requests.Session.request

    def request(session, method, url, **options):
        local = urlsplit(url)._replace(scheme="http", netloc=f"127.0.0.1:{server.server_port}")
        return real_request(session, method, local.geturl(), **options)

    monkeypatch.setattr(curl_cffi.requests.Session, "request", request)
    monkeypatch.setattr(yfinance.base, "_tz_info_fetch_ctr", 0)
    monkeypatch.setattr("report.market.prices.yahoo.PAUSES", (0.001, 0.002))
    monkeypatch.setattr("report.market.prices.yahoo.cache_folder", lambda: tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Mailbox:
    PASSWORD = "correct-horse-battery"

    def __init__(self):
        self.messages, self.refused, self.busy = [], set(), False
        self.rejected = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.busy:
            return "451 Try again later"
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if self.rejected and self.rejected in message["Subject"]:
            return "552 Too large"
        self.messages.append((envelope.rcpt_tos, message))
        return "250 OK"


@pytest.fixture
def smtp(request, tmp_path, monkeypatch):
    """A real server that demands TLS and a login. `settings` is the `[mail]` that reaches it."""
    import trustme
    from aiosmtpd.controller import Controller
    from aiosmtpd.smtp import AuthResult

    security = getattr(request, "param", "starttls")
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    box = Mailbox()

    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == box.PASSWORD.encode(), handled=False)

    modes = {
        "starttls": {"tls_context": context, "require_starttls": True, "auth_required": True},
        "tls": {"ssl_context": context, "auth_require_tls": False},
        "none": {"auth_require_tls": False},
    }
    controller = Controller(
        box,
        "127.0.0.1",
        free_port(),
        authenticator=check,
        server_hostname="test",
        **modes[security],
    )
    box.settings = {
        "to": ["reader@example.com"], "from": "job@example.com", "user": "job",
        "host": "127.0.0.1", "port": controller.port, "security": security,
        "ca_file": str(tmp_path / "ca.pem"),
    }  # fmt: skip
    monkeypatch.setenv("FEATREPORT_SMTP_PASSWORD", box.PASSWORD)
    controller.start()
    yield box
    controller.stop()

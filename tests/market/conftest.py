from tests.market_support import cache_home, own_cache, yahoo  # noqa: F401

"""`[mail]`: where finished reports are sent."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AliasChoices, Field, model_validator

from report.config.section import Location, Section, Words


def _address(text: str) -> str:
    if not re.fullmatch(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+", text, re.ASCII):
        raise ValueError("write a plain address, as in name@example.com")
    return text


Addresses = Annotated[Words, AfterValidator(lambda texts: tuple(map(_address, texts)))]


class MailOptions(Section):
    to: Annotated[Addresses, Field(min_length=1)]
    sender: Annotated[
        str, AfterValidator(_address), Field(validation_alias=AliasChoices("sender", "from"))
    ]
    host: Annotated[str, Field(min_length=1)]
    port: Annotated[int, Field(ge=1, le=65535)] = 587
    security: Literal["starttls", "tls", "none"] | None = None
    """Left out, it is tls on port 465 and starttls elsewhere."""
    ca_file: Location | None = None
    """The certificate of a private authority, to trust in place of the system's."""
    user: str | None = None
    password_env: Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")] = "FEATREPORT_SMTP_PASSWORD"
    """The environment variable that holds the password of `user`."""
    alert: Addresses = ()
    """Who is told when a daily job fails."""

    @model_validator(mode="after")
    def _encrypted(self) -> Self:
        if self.security == "none" and self.host not in ("localhost", "127.0.0.1", "::1"):
            raise ValueError('security = "none" is only for a mail server on this machine')
        return self

"""Settings, validated before any work starts."""

from typing import Any

from pydantic import Field

from report.config.analysis import DataOptions, StudyOptions
from report.config.mail import MailOptions
from report.config.market import MarketOptions
from report.config.output import OutputOptions
from report.config.reading import ReadOptions
from report.config.section import Section


class Config(Section):
    data: DataOptions = Field(default_factory=DataOptions)
    read: ReadOptions = Field(default_factory=ReadOptions)
    market: MarketOptions | None = None
    study: StudyOptions = Field(default_factory=StudyOptions)
    methods: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Each method's own options, which the method validates."""
    output: OutputOptions = Field(default_factory=OutputOptions)
    mail: MailOptions | None = None

"""`[mail]`: where finished reports are sent."""

from report.config.section import Section, Words


class MailOptions(Section):
    to: Words

"""Short ways to render results and to read the documents back."""

import re
import subprocess

from markupsafe import Markup

from report.config.output import OutputOptions
from report.writers import Renderer

LONG = "L" + "ong_name_" * 13 + "zz"
TWINS = [f"two_names_with_the_same_long_beginning_that_differ_at_the_end_{end}" for end in "12"]
AWKWARD = ["a$$", "cost_$_per_$", "_id", "<b>x</b>", "{{ x }}", "=1+2", "가격", "売上高 销售额"]
AWKWARD += ["bell\x0bname", LONG, *TWINS]


def documents(results, **options):
    with Renderer(OutputOptions(**options)) as renderer, renderer.files(results) as files:
        return files


def html(results, **options):
    return Renderer(OutputOptions(**options)).html(results)


def summary(results, lang="en"):
    return Renderer(OutputOptions(lang=lang)).summary(results)


def pdf_pages(content):
    command = ["pdftotext", "-layout", "-", "-"]
    text = subprocess.run(command, input=content, capture_output=True, check=True).stdout.decode()
    return text.split("\f")[:-1]


def page_text(results, **options):
    """What a reader of the HTML sees."""
    body = html(results, **options).partition("<body>")[2]
    return Markup(
        re.sub(r"(?s)<script>.*</script>|(?=<(td|th|span|text|a) ?)", " ", body)
    ).striptags()


def changed(record, **fields):
    return record.model_copy(update=fields)

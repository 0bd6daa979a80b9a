"""The `pathkg` command. Each command imports what only it needs, so that `extract` starts fast."""

from typing import Any

import click

from kg.errors import PathKGError
from service.cli import (
    admitting,
    asking,
    cohorts,
    exporting,
    keeping,
    labels,
    models,
    ontologies,
    preserving,
    reading,
    recognising,
    serving,
    vocab,
)
from service.cli.common import workspace_option


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly
        except (PathKGError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@workspace_option
@click.version_option(package_name="pathkg")
def main() -> None:
    """Turn pathology reports into a knowledge graph, and query it. For research, not for diagnosis."""


for _command in (
    reading.extract,
    reading.ingest,
    cohorts.cohort,
    asking.query,
    exporting.export,
    labels.label,
    vocab.vocab,
    recognising.recogniser,
    models.models,
    keeping.status,
    keeping.rebuild,
    preserving.backup,
    preserving.restore,
    preserving.check,
    preserving.erase,
    keeping.token,
    admitting.account,
    admitting.audit,
    serving.serve,
    serving.demo,
):
    main.add_command(_command)
for _command in (ontologies.import_ontology, ontologies.export_ontology, ontologies.check_ontology):
    vocab.vocab.add_command(_command)

"""`moneytrail learn`."""

from pathlib import Path
from typing import Annotated

import typer

from moneytrail.cli.options import Format, FormatOption, open_workspace
from moneytrail.cli.output import print_facts, print_rows
from moneytrail.errors import InputError

app = typer.Typer()


@app.command()
def learn(
    context: typer.Context,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="What is known to be bad, in a column transaction_id or account."),
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="Read no label after this day, or time.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Drop the learnt model instead.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Fit a model to labels, or to the analysts' verdicts, and adopt it if it beats the label-free ranking.

    \b
    moneytrail learn --labels reported.csv --until 2024-10-01
    moneytrail learn
    """
    if forget:
        if labels or until:
            raise InputError("--forget takes neither --labels nor --until.")
        print("The ranking is label-free again." if open_workspace(context).forget() else "There is no learnt model.")
        return
    row = open_workspace(context).learn(labels, until=until)
    if format != Format.TABLE:
        print_rows(row, format)
        return
    card = row.iloc[0]
    print(
        "The model is adopted. It sets risk and flagged, now and in every later run.\n"
        if card.adopted
        else "The model is not adopted, as it does not beat the label-free ranking. Nothing has changed.\n"
    )
    facts = {
        "fitted on": f"{card.fitted_on:,} bad transfers before {card.judged_from}",
        "judged on": f"{card.judged_on:,} from then until {card.until}",
        "average precision": f"{card.average_precision:.3f}; label-free {card.label_free_average_precision:.3f}, "
        f"chance {card.chance:.3f}",
        "F1 in look-back": f"{card.f1:.2f} (precision {card.precision:.2f}, recall {card.recall:.2f})",
        "F1 past-only": "too few labels to say" if card.past_only_f1 is None else f"{card.past_only_f1:.2f}",
        "it leans on": ", ".join(name.replace("_", " ") for name in list(card.features)[:5]),
    }
    print_facts(facts.items())

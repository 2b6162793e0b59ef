"""Where a customer's money comes from, and where it goes."""

from markupsafe import Markup

from moneytrail.model.money import Money
from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.runtime.text import counted
from moneytrail.views.customer import CustomerView

A_SIDE = 5  # boxes
WIDEST = 800  # pixels


def flow(view: CustomerView) -> Markup:
    """The largest payers on the left and payees on the right. The others of a side are one box."""
    boxes, arrows = {"": Box(view.customer.name or view.customer.id, marked=True)}, []
    payers = [(one.value_in, one.money_in, other) for other, one in view.counterparties if one.money_in.parts]
    payees = [(one.value_out, one.money_out, other) for other, one in view.counterparties if one.money_out.parts]
    for side, dealings in (("payer", payers), ("payee", payees)):
        dealings.sort(key=lambda dealing: -dealing[0])
        cut = A_SIDE - (len(dealings) > A_SIDE)
        parts = [(value, money, Box.of_account(other.id, other.name)) for value, money, other in dealings[:cut]]
        if rest := dealings[cut:]:
            together = Money.sum((amount, currency) for _, money, _ in rest for currency, amount in money.parts)
            parts.append((sum(value for value, _, _ in rest), together, Box(counted(len(rest), f"more {side}"))))
        for place, (value, money, box) in enumerate(parts):
            boxes[key := f"{side} {place}"] = box
            source, target = (key, "") if side == "payer" else ("", key)
            arrows.append(Arrow(source, target, str(money), value))
    return draw("Who paid this customer, and whom they paid", boxes, arrows, WIDEST)

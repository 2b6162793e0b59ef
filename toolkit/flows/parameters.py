"""The constants of the flow model. A run records them, so that a validator can list each one and vary it."""

from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from moneytrail.ledger.strays import STRAY_GAP, STRAY_ROWS

Value = TypeVar("Value")


class Origin(StrEnum):
    CALENDAR = "follows from the calendar of wages, rents and invoices"
    JUDGEMENT = "a judgement of how schemes or customers behave, not fitted"
    TRIED = "a judgement, kept or changed after trials on the benchmark ledgers"
    BOUND = "bounds the time or memory of the search"


CALENDAR, JUDGEMENT, TRIED, BOUND = Origin


class Described(NamedTuple):
    name: str
    value: Any
    unit: str
    origin: Origin
    meaning: str


def _is(value: Value, unit: str, origin: Origin, meaning: str) -> Value:
    return field(default=value, metadata={"unit": unit, "origin": origin, "meaning": meaning})


@dataclass(frozen=True)
class FlowParameters:
    # Steps
    step: int = _is(35, "days", CALENDAR, "The time that is judged at once")
    look_ahead: int = _is(21, "days", TRIED, "How far a step sees beyond its end")
    look_back: int = _is(35, "days", CALENDAR, "How far it reads rows before its start; beyond that, summaries")
    first_settling: int = _is(66, "days", CALENDAR, "Nothing settles in a shorter ledger, which shows no recurrence")
    month: int = _is(32, "days", CALENDAR, "The time in which wages and rents recur")
    memory: int = _is(180, "days", JUDGEMENT, "The half-life of a party's counts, and of the ledger's amounts")
    forgetting: int = _is(400, "days", CALENDAR, "The silence after which two parties are strangers again")
    # Faulty rows
    stray_rows: int = _is(
        STRAY_ROWS, "transfers", JUDGEMENT, "The most at either end of a ledger whose dates are doubted"
    )
    stray_gap: int = _is(STRAY_GAP, "days", JUDGEMENT, "The least silence that parts those from the rest")
    absurd_multiple: float = _is(1e5, "times", JUDGEMENT, "Of the 99th percentile, beyond which an amount is absurd")
    thin_start: float = _is(0.01, "share", JUDGEMENT, "Of the first window's rows, before the ledger has got going")
    # Relationships
    episode: int = _is(7, "days", CALENDAR, "Money this recent establishes nothing yet")
    outgrown: float = _is(3.0, "times", JUDGEMENT, "An episode this much larger than all before it is new")
    slight: float = _is(15.0, "times", JUDGEMENT, "And beside one this much larger, the earlier money is a token")
    reopened: float = _is(0.1, "ratio", TRIED, "The likelihood ratio of a new episode that is short of that")
    token: float = _is(0.05, "share", JUDGEMENT, "A payment under this share of those beside it plays no part")
    suspect_odds: float = _is(3.0, "log-odds", TRIED, "From which money is suspect, and establishes nothing")
    suspect_member: float = _is(0.75, "probability", TRIED, "If a transfer is this likely to be part of the pattern")
    pay_run: int = _is(10, "transfers", JUDGEMENT, "To established partners within a day, that make a pay run")
    pay_day_peak: int = _is(5, "times", JUDGEMENT, "The party's daily average, that a pay run reaches")
    batch: int = _is(15, "transfers", JUDGEMENT, "First payments at once that are taken for wages in a short ledger")
    batch_hours: float = _is(1.0, "hours", JUDGEMENT, "What counts as at once there")
    recurs: float = _is(0.1, "share", TRIED, "Of the first month's schemes, that are run again")
    standing: int = _is(7, "weeks", JUDGEMENT, "In which a pair deals, from which that is trade and not rounds")
    same_amount: float = _is(0.02, "share", JUDGEMENT, "Within which a payment repeats the last, as a standing order's")
    due_after: tuple[int, int] = _is((25, 36), "days", CALENDAR, "After which such an order pays again")
    due_day: float = _is(
        0.75, "share", JUDGEMENT, "Of a fan that recurs, on one day: wages, or dues that are collected"
    )
    # Intermediaries, in one window
    intermediary_partners: int = _is(100, "parties", TRIED, "The fewest payers, and payees, of an intermediary")
    one_sided: int = _is(300, "parties", TRIED, "Or the fewest on one side, as of an exchange's paying account")
    intermediary_weeks: int = _is(5, "weeks", JUDGEMENT, "In which it is busy, where a scheme's fan is soon over")
    intermediary_share: float = _is(0.01, "share", TRIED, "Of all transfers that it takes part in")
    intermediary_transfers: int = _is(5_000, "transfers", JUDGEMENT, "Or so many, in a large ledger")
    busy: int = _is(200, "transfers", JUDGEMENT, "Of a party at which strangers meet by chance")
    # Rates of new relationships
    horizon: int = _is(14, "days", TRIED, "What lies this near a transfer may be the same scheme")
    slow_scheme: float = _is(8.0, "openings", TRIED, "With quiet strangers, further off in the window, that may be too")
    popular: int = _is(12, "openings", JUDGEMENT, "The fewest of a popular party: more than a scheme gives it")
    popular_quantile: float = _is(0.75, "share", TRIED, "Of openings, that are with less popular parties")
    state_prior: float = _is(5.0, "openings", JUDGEMENT, "That a state must show to outweigh the wider estimate")
    recruits_active: float = _is(0.5, "share", TRIED, "Of a scheme's parties, that are any active ones")
    recruits_anyone: float = _is(0.05, "share", TRIED, "And any known ones; the rest are picked as business picks")
    acquainted: float = _is(0.02, "share", JUDGEMENT, "Of a scheme's links, that are between friends of friends")
    in_league: float = _is(0.1, "share", TRIED, "And between parties who deal in like sums, as business picks them")
    introducer: int = _is(20, "parties", TRIED, "Partners from which a common one is taken to be outside a scheme")
    circles: float = _is(200.0, "openings", JUDGEMENT, "That parties of one size must show to outweigh all others'")
    widest_circle: int = _is(300, "parties", BOUND, "Two parties that both have more partners are not compared")
    answered: float = _is(0.1, "share", JUDGEMENT, "Of a scheme's links, that are paid back within the episode")
    own_prior: float = _is(10.0, "transfers", JUDGEMENT, "That a party must show to outweigh the ledger's amounts")
    precedents: int = _is(64, "transfers", BOUND, "The nearest of a party's, that its amounts are compared with")
    # Priors and the empirical null, in one window
    schemes: float = _is(5.0, "schemes", JUDGEMENT, "Of one kind, that are expected before any is seen")
    prior_rows: int = _is(10_000, "transfers", JUDGEMENT, "A smaller ledger is taken to hold that many fewer")
    schemers: float = _is(0.0005, "share", TRIED, "Of customers, that may well be at the centre of one kind")
    few: float = _is(0.3, "parties", TRIED, "And so many more, in however small a ledger")
    relayers: float = _is(0.005, "share", JUDGEMENT, "Of receipts, or of customers, that schemes may account for")
    custom: float = _is(0.02, "share", JUDGEMENT, "What this share of the customers does is a custom, not a crime")
    custom_parties: int = _is(120, "parties", JUDGEMENT, "The fewest that make a custom")
    most_custom: float = _is(8.0, "nats", JUDGEMENT, "The most that a custom takes from a loop or a trail")
    widest_tail: float = _is(6.0, "times", TRIED, "The most that a burst's surprise is scaled down by")
    null_slack: float = _is(3.0, "nats", TRIED, "By which chance loops and trails stay under Markov's bound")
    # Amounts
    material: float = _is(0.9, "share", JUDGEMENT, "Of payments, that are smaller than a large one")
    rarest: float = _is(0.002, "share", JUDGEMENT, "Of payments, beyond which a larger amount adds little")
    small: float = _is(0.2, "share", TRIED, "Of a large payment, under which a transfer's risk is lowered")
    small_power: float = _is(0.7, "exponent", TRIED, "Of the factor that lowers it")
    # Bursts
    burst_windows: tuple[float, ...] = _is((0.25, 1, 2, 4, 8, 16, 24, 48), "days", JUDGEMENT, "That are scanned")
    burst_size: int = _is(10, "transfers", JUDGEMENT, "In a scheme's burst, and parties in its web, on average")
    rate_shape: float = _is(4.0, "gamma shape", JUDGEMENT, "A rate is known to about a half")
    burst_money: float = _is(3.0, "large payments", TRIED, "A burst that moves less is that much less likely a scheme")
    least_known: float = _is(0.2, "share", TRIED, "Of that shape, in a ledger of a few weeks")
    plain_bursts: float = _is(0.3, "share", JUDGEMENT, "Of schemes' bursts, with ordinary parties and amounts")
    weighed: int = _is(64, "transfers", BOUND, "In a larger burst they are not weighed one by one")
    habit: int = _is(3, "bursts", JUDGEMENT, "That were not suspect, and make a habit")
    sittings: tuple[float, ...] = _is((1 / 24, 1 / 4), "days", JUDGEMENT, "Gaps between payments of one sitting")
    hasty: float = _is(0.05, "days", JUDGEMENT, "A scheme too pays at once now and then")
    shop: int = _is(50, "openings", JUDGEMENT, "Beyond which a party is ever likelier to be in a fan by chance")
    least_fan: int = _is(4, "openings", JUDGEMENT, "The fewest that make a fan where they are no burst")
    slow: float = _is(0.4, "share", TRIED, "Of fans and cycles, that take months")
    slow_part: float = _is(0.85, "share", TRIED, "Of all that a slow fan's centre opens, that is the scheme's")
    two_sided: float = _is(0.3, "share", JUDGEMENT, "Of a scheme's fans, that have a fan on their other side")
    large: float = _is(0.05, "share", JUDGEMENT, "Of payments, the largest, that can make a surge")
    sizeable: float = _is(0.25, "share", JUDGEMENT, "Of the threshold, from which other payments excuse structuring")
    closely_under: float = _is(0.9, "share", JUDGEMENT, "Of the threshold: a second, narrower band that is scanned")
    # Dormancy
    silence: int = _is(60, "days", CALENDAR, "Longer than the gap between any two monthly payments")
    many_wakings: int = _is(300, "wakings", JUDGEMENT, "From which their own sizes say what is ordinary")
    waking_money: float = _is(
        10.0, "large payments", TRIED, "A waking that moves less is that much less likely a scheme"
    )
    amount_range: float = _is(5.0, "nats", JUDGEMENT, "Over which the logarithm of a scheme's sum may lie")
    # Chains and pools
    wait: int = _is(35, "days", JUDGEMENT, "That money may rest")
    waits: tuple[tuple[float, float], ...] = _is(
        ((0.7, 0.45), (3.0, 0.45), (15.0, 0.1)), "days, share", TRIED, "Mean waits, and how often"
    )
    kept: tuple[tuple[float, float], ...] = _is(
        ((0.999, 1.001), (0.97, 1.001), (0.92, 1.001), (0.8, 1.03)),
        "shares",
        JUDGEMENT,
        "Money is passed on whole, less a small or a large fee, or less a cut: each as often",
    )
    goes_on: float = _is(0.92, "probability", TRIED, "That a chain has a further hop")
    unmatched: float = _is(0.05, "share", JUDGEMENT, "Of a relay's hops, whose amounts do not match")
    known_partner: float = _is(0.15, "share", JUDGEMENT, "Of a scheme's transfers, in cash or to established partners")
    large_relays: float = _is(0.75, "share", JUDGEMENT, "Of relays, that move large amounts")
    prevalence: float = _is(2.5, "nats", TRIED, "The most that a ledger full of relays raises their prior by")
    sibling: float = _is(0.15, "share", JUDGEMENT, "Of the transfers of a scheme's origin, that start a chain")
    sibling_cost: float = _is(1.0, "nats", TRIED, "That a chain must show to speak for its siblings")
    sibling_cap: float = _is(5.0, "nats", JUDGEMENT, "The most that one chain says for them")
    onward: int = _is(64, "transfers", BOUND, "The payments that are followed from one receipt")
    hopeless: float = _is(-3.0, "nats", BOUND, "A hop, or a path, that is this poor is dropped")
    rare_size: float = _is(0.5, "transfers a month", JUDGEMENT, "Of one size, under which they may be a pool's")
    pooled: tuple[float, float] = _is((0.85, 1.005), "shares", JUDGEMENT, "Of a pool's receipts, that are passed on")
    pooling: float = _is(0.1, "probability", JUDGEMENT, "That a hop splits or merges, at about that pace")
    another_part: float = _is(0.6, "probability", JUDGEMENT, "That a pool has one more part")
    parts_ratio: float = _is(4.0, "times", JUDGEMENT, "By which its receipts may differ from the first")
    most_parts: int = _is(24, "transfers", BOUND, "In a pool")
    strongest_pool: float = _is(20.0, "nats", JUDGEMENT, "The most that one pool counts for")
    # Cycles and loops
    matched_cycles: float = _is(0.3, "share", JUDGEMENT, "Of a cycle's hops, that pass the amount on")
    slow_wait: float = _is(12.0, "days", JUDGEMENT, "The mean wait in a slow cycle")
    longest_cycle: int = _is(14, "transfers", BOUND, "In a cycle in time order")
    cycle_branching: int = _is(1_000, "paths", BOUND, "The product of the choices along a cycle")
    longest_loop: int = _is(12, "transfers", BOUND, "In any other loop")
    loop_branching: int = _is(200, "paths", BOUND, "The product of the choices along a loop")
    steeper: float = _is(0.7, "nats", BOUND, "By which a path must do better with each link, to be followed")
    another_link: float = _is(0.55, "probability", TRIED, "That a loop has one more link, paid one given way")
    in_order: float = _is(0.75, "share", JUDGEMENT, "Of a loop's go-betweens, that are paid before they pay")
    in_web: float = _is(-3.0, "log-odds", TRIED, "From which a loop joins those that it shares a link with")
    detour: float = _is(1.2, "nats", TRIED, "Against each further link of a detour between parties of a web")
    symmetries: float = _is(2.0, "nats", JUDGEMENT, "For the orders of a web's parties that give the same graph")
    offshoots: float = _is(0.08, "links", TRIED, "That a web's party has on either side beyond its loops")
    # Rings
    raised: float = _is(-1.0, "log-odds", TRIED, "From which a pattern is shown beside a likely one")
    beyond_doubt: float = _is(9.0, "log-odds", TRIED, "From which a ring takes new suspects only from its like")
    certain: float = _is(0.9, "probability", JUDGEMENT, "From which even a small transfer is shown in its ring")
    ring_gap: int = _is(35, "days", CALENDAR, "Between two patterns that meet at a suspect")
    round_gap: int = _is(93, "days", CALENDAR, "Between two rounds of one scheme")
    origin_chains: int = _is(3, "chains", JUDGEMENT, "That start or end at a party, and make it a suspect")
    habitual_passes: int = _is(6, "transfers", JUDGEMENT, "Of a go-between, from which all of its chains are one ring")
    most_suspects: int = _is(80, "parties", JUDGEMENT, "Beyond which patterns that only touch are kept apart")
    held: float = _is(0.95, "share", JUDGEMENT, "Of a subject's money in, and out, that its finding holds at least")
    # A finding's score
    gravity: tuple[tuple[str, float], ...] = _is(
        (
            *(("relay", 0.95), ("cycle", 0.9), ("scatter_gather", 0.9), ("bipartite", 0.85), ("structuring", 0.85)),
            *(("gather_scatter", 0.75), ("web", 0.7), ("corridor", 0.6), ("dormancy", 0.55)),
            *(("fan_in", 0.45), ("fan_out", 0.45), ("surge", 0.45), ("trail", 0.45)),
        ),
        "share of the scale",
        JUDGEMENT,
        "The most that each signal reaches alone: lower where innocent reasons are common",
    )
    conviction: float = _is(3.0, "nats", TRIED, "At which a signal reaches half of that")
    go_between: float = _is(0.28, "share", TRIED, "Of the gap to a relay's full gravity, that each go-between closes")
    keeps_nothing: float = _is(0.6, "go-betweens", JUDGEMENT, "What one counts for that passes all on")
    loop_link: float = _is(0.3, "share", TRIED, "Of the gap to a loop's, that each link beyond two closes")
    unknown_unit: float = _is(0.5, "share", JUDGEMENT, "Of structuring's, where the threshold may be no one's")
    further_signal: float = _is(0.35, "share", JUDGEMENT, "That each signal beyond the strongest counts for")
    material_share: float = _is(0.25, "share", JUDGEMENT, "Of the threshold: the money at which a score is halved")
    money_power: float = _is(0.5, "exponent", TRIED, "How steeply a score follows the money")

    def recorded(self) -> dict[str, Any]:
        """Each value by name, ready for JSON."""
        return asdict(self)

    def described(self) -> list[Described]:
        return [Described(one.name, getattr(self, one.name), **one.metadata) for one in fields(self)]

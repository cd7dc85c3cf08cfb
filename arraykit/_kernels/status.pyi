FLOAT_EVENTS: int
INTEGER_OVERFLOW: int
NEGATIVE_EXPONENT: int
TOO_COARSE: int
DRY: int
RUNNING: int
WATCH: int
STACKED: int
FLATTENED: int

def report_events(function: str, status: int) -> None: ...

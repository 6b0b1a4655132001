"""What everything else stands on: the disk, the store, locks, atomic writes, processes, time and the bundle."""

# Here and not in `times`, which an ordinary call would have to load for them alone.
HOUR = 3600
DAY = 24 * HOUR
HOUR_NS = HOUR * 10**9
DAY_NS = DAY * 10**9

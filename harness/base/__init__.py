"""What everything else stands on: the disk, the store, locks, atomic writes, processes, time and the bundle."""

"""Running a submission where it can do no harm and learn nothing.

The judge's side is `launcher` and `watch`. The other side is `server`, which forks one process
for each submission, and that process's `confinement`, `stand_ins`, `cells` and `worker`.
"""

import matplotlib
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")
# Seeded, and without deadlines: the first example pays for compilation.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

import os

# Several test processes share the cores, and threads that spin would hold each other up.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

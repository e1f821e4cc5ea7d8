"""One environment for the tests and for the notebook kernels that nbval starts."""

import os
import tempfile

# Stored outputs were made on the bundled data, so the user's cache must not show through.
EMPTY_CACHE = tempfile.TemporaryDirectory()
os.environ["COURSE_DATA"] = EMPTY_CACHE.name
# Whether a bar appears depends on the machine's speed.
os.environ["TQDM_DISABLE"] = "1"
# The tests run side by side, so each keeps to one core.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

"""BERTopic with k given and with its own, for embeddings.py, in an environment of its own.

Each line of standard input is a case, {"texts": [...], "k": 20}, and gets one line in reply.
"""

import json
import sys
import time
import warnings

from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans

warnings.simplefilter("ignore")
encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
for line in sys.stdin:
    case, began = json.loads(line), time.perf_counter()
    vectors = encoder.encode(case["texts"])
    encoded = time.perf_counter()
    clusters = KMeans(case["k"], n_init=10, random_state=0)
    topics, _ = BERTopic(hdbscan_model=clusters).fit_transform(case["texts"], vectors)
    seconds = {"encoding": encoded - began, "fitting": time.perf_counter() - encoded}
    own, _ = (model := BERTopic()).fit_transform(case["texts"], vectors)
    if min(own) < 0 <= max(own):
        own = model.reduce_outliers(case["texts"], own, strategy="embeddings", embeddings=vectors)
    found = {"topics": list(map(int, topics)), "own": list(map(int, own))}
    print(json.dumps(found | seconds), flush=True)

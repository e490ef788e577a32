"""The yardstick for embedding: all-MiniLM-L6-v2 on onnxruntime, in batches of 32 texts of like length.

Usage: onnx_embed.py THREADS. Each line of standard input is a JSON list of texts. For each it prints
the milliseconds that embedding them took, and how many vectors there were.
"""

import json
import sys
import time

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 32

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(sys.argv[1])
# Or its threads would go on spinning through Witmoot's turn.
options.add_session_config_entry("session.force_spinning_stop", "1")
session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
tokenizer.enable_truncation(256)
tokenizer.enable_padding()


def embed(texts):
    encodings = tokenizer.encode_batch_fast(texts)
    ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
    mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
    states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
    sums = (mask[:, None, :].astype(np.float32) @ states)[:, 0]
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


for line in sys.stdin:
    texts = sorted(json.loads(line), key=len)
    began = time.perf_counter()
    count = sum(len(embed(texts[start : start + BATCH])) for start in range(0, len(texts), BATCH))
    print((time.perf_counter() - began) * 1e3, count, flush=True)

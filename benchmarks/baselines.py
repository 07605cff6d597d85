"""The paper's network with random weights, file to result. Prints photos a second.

Runs in the baselines' own environment: python baselines.py keras|onnx WORK CORES FOLDER...
Start-up and a first batch are not timed, which favours the baselines.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

SIDE, BATCH, PHOTOS = 224, 16, 192


def paper_network():
    import keras

    photo = keras.Input((SIDE, SIDE, 3))
    trunk = keras.applications.ResNet50(include_top=False, weights=None, pooling="avg")
    features = trunk(keras.layers.Rescaling(1 / 255)(photo))
    hidden = keras.layers.Dropout(0.5)(keras.layers.Dense(256, "relu")(features))
    return keras.Model(photo, keras.layers.Dense(4, "softmax")(hidden))


def in_keras():
    import tensorflow as tf

    network = paper_network()

    def load(file):
        return tf.image.resize(tf.io.decode_jpeg(tf.io.read_file(file), channels=3), (SIDE, SIDE))

    def classify(files):
        photos = tf.data.Dataset.from_tensor_slices(files).map(load, tf.data.AUTOTUNE)
        return network.predict(photos.batch(BATCH).prefetch(tf.data.AUTOTUNE), verbose=0)

    return classify


def in_onnx_runtime(work, cores):
    import numpy as np
    import onnxruntime
    from PIL import Image

    path = work / "resnet50.onnx"
    if not path.exists():
        network = paper_network()
        network(np.zeros((1, SIDE, SIDE, 3), np.float32))
        network.export(str(path), format="onnx", verbose=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    name = session.get_inputs()[0].name

    def classify_one(file):
        image = Image.open(file)
        image.draft("RGB", (SIDE, SIDE))
        pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32)
        return session.run(None, {name: pixels[None]})

    def classify(files):
        with ThreadPoolExecutor(cores) as pool:
            return list(pool.map(classify_one, files))

    return classify


if __name__ == "__main__":
    engine, work, cores, *folders = sys.argv[1:]
    classify = in_keras() if engine == "keras" else in_onnx_runtime(Path(work), int(cores))
    batches = [sorted(map(str, Path(folder).glob("*/*")))[:PHOTOS] for folder in folders]
    classify(batches[0][:BATCH])
    for files in batches:
        start = time.perf_counter()
        classify(files)
        print(len(files) / (time.perf_counter() - start))

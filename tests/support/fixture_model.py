"""A tiny model in the real file format, which finds what `draw_mouth` draws by its colour."""

from pathlib import Path

import onnx

from dentalscreen.screening import CONDITIONS, HEALTHY, METADATA_KEY, ModelMetadata

CLEAR, SLIGHT, TRACE = 1.0, 0.45, 0.25
"""`extent`s at which caries is strong, weak, and absent but uncertain, at the default size."""

RETAKE_ADVICE = {
    "dark": "The photo is too dark. Retake it with more light.",
    "no_teeth": "No teeth can be seen. Retake the photo with the lips held back.",
    "small": "The teeth are too small in the photo. Retake it from closer.",
    "blurred": "The photo is too blurred. Hold still and retake it.",
}

_FINDING_OUTPUTS = """
    int64 label, float[4] class_probabilities, float[3] probabilities, bool[3] present,
    bool[3] strong, bool uncertain, float[3, 2, 4] boxes, float[3, 2] box_scores"""
_CHECK_OUTPUTS = ", int64 retake, float[4] view, float[256, 256] teeth_map"

# Rows of `lowest` and `highest` are caries, calculus, discoloration and enamel.
# Their columns are green / red, blue / red and red.
_GRAPH = """
<ir_version: 9, opset_import: ["": 17]>
fixture (uint8[height, width, 3] photo) => (OUTPUTS)
<
    float[4, 3, 1, 1] lowest = {
        0.54, 0.1, 22,  0.85, 0.42, 110,  0.69, 0.28, 105,  0.9, 0.74, 110},
    float[4, 3, 1, 1] highest = {
        0.76, 0.45, 90,  0.93, 0.62, 256,  0.8, 0.5, 256,  1.02, 0.97, 256},
    float[3] half_sure = {0.0005, 0.004, 0.004},
    float[3] priority = {3, 2, 1},
    float[1, 2, 1] first_row = {1, 0},
    float[4] whole = {0, 0, 1, 1},
    int64[4] causes = {1, 2, 3, 4},
    int64[4] grid = {1, 3, 256, 256},
    int64[1] i0 = {0}, int64[1] i1 = {1}, int64[1] i2 = {2}, int64[1] i3 = {3},
    int64[1] last = {-1}, int64[1] end = {256}, int64[2] i12 = {1, 2},
    int64 enamel_row = {3}, int64 healthy = {3}, int64 usable = {0}, int64 no_cause = {9},
    float zero = {0}, float one = {1}, float cell = {0.00390625}, float half = {0.5},
    float floor = {0.01}, float span = {0.98}, float sure = {0.85}, float doubt = {0.15},
    float dimmest = {90}, float fewest = {0.004}, float smallest = {2500}, float softest = {0.25}
>
{
    floats = Cast <to = 1> (photo)
    planes = Transpose <perm = [2, 0, 1]> (floats)
    batch = Unsqueeze (planes, i0)
    square = Resize <mode = "linear"> (batch, , , grid)
    red = Slice (square, i0, i1, i1)
    green_blue = Slice (square, i1, i3, i1)
    divisor = Max (red, one)
    ratios = Div (green_blue, divisor)
    colour = Concat <axis = 1> (ratios, red)
    above = Greater (colour, lowest)
    below = Less (colour, highest)
    within = And (above, below)
    matches = Cast <to = 1> (within)
    speckled = ReduceMin <axes = [1]> (matches)
    negated = Neg (speckled)
    spread = MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (negated)
    eroded = Abs (spread)
    masks = Squeeze (eroded, i1)
    findings = Slice (masks, i0, i3, i0)

    area = ReduceMean <axes = [1, 2], keepdims = 0> (findings)
    evidence = Div (area, half_sure)
    odds = Mul (evidence, evidence)
    odds_and_one = Add (odds, one)
    chance = Div (odds, odds_and_one)
    narrowed = Mul (chance, span)
    probabilities = Add (narrowed, floor)
    present = GreaterOrEqual (probabilities, half)
    strong = GreaterOrEqual (probabilities, sure)
    top = ReduceMax <keepdims = 0> (probabilities)
    not_clear = Greater (top, doubt)
    nothing = Less (top, half)
    uncertain = And (not_clear, nothing)
    ranks = Where (present, priority, zero)
    main = ArgMax <keepdims = 0> (ranks)
    label = Where (nothing, healthy, main)
    weights = Max (ranks, probabilities)
    rest = Sub (one, top)
    rest_row = Unsqueeze (rest, i0)
    all_weights = Concat <axis = 0> (weights, rest_row)
    total = ReduceSum (all_weights)
    class_probabilities = Div (all_weights, total)

    columns = ReduceMax <axes = [1]> (findings)
    upright_rows = ReduceMax <axes = [2]> (findings)
    rows = Transpose <perm = [0, 2, 1]> (upright_rows)
    lines = Concat <axis = 1> (columns, rows)
    starts = ArgMax <axis = 2, keepdims = 0> (lines)
    lasts = ArgMax <axis = 2, keepdims = 0, select_last_index = 1> (lines)
    stops = Add (lasts, i1)
    corners = Concat <axis = 1> (starts, stops)
    cells = Cast <to = 1> (corners)
    fractions = Mul (cells, cell)
    box = Unsqueeze (fractions, i1)
    boxes = Mul (box, first_row)
    scores = Where (present, probabilities, zero)
    score = Unsqueeze (scores, i12)
    score_rows = Mul (score, first_row)
    box_scores = Squeeze (score_rows, i2)

    view = Identity (whole)
    teeth_map = Gather (masks, enamel_row)
    brightest = ReduceMax <keepdims = 0> (red)
    dark = Less (brightest, dimmest)
    share = ReduceMean <keepdims = 0> (teeth_map)
    no_teeth = Less (share, fewest)
    sides = Shape <end = 2> (photo)
    float_sides = Cast <to = 1> (sides)
    pixel_count = ReduceProd <keepdims = 0> (float_sides)
    teeth_pixels = Mul (share, pixel_count)
    small = Less (teeth_pixels, smallest)
    upper = Slice (red, i0, last, i2)
    lower = Slice (red, i1, end, i2)
    steps = Sub (upper, lower)
    heights = Abs (steps)
    steepest = ReduceMax <keepdims = 0> (heights)
    sharpness = Div (steepest, brightest)
    blurred = Less (sharpness, softest)
    dark_row = Unsqueeze (dark, i0)
    no_teeth_row = Unsqueeze (no_teeth, i0)
    small_row = Unsqueeze (small, i0)
    blurred_row = Unsqueeze (blurred, i0)
    failed = Concat <axis = 0> (dark_row, no_teeth_row, small_row, blurred_row)
    failures = Where (failed, causes, no_cause)
    first = ReduceMin <keepdims = 0> (failures)
    passed = Equal (first, no_cause)
    retake = Where (passed, usable, first)
}
"""


def write_model(path, *, photo_check=True, **metadata) -> Path:
    """Write the model. Other keywords replace fields of its metadata, such as `input_size`."""
    outputs = _FINDING_OUTPUTS + (_CHECK_OUTPUTS if photo_check else "")
    model = onnx.parser.parse_model(_GRAPH.replace("OUTPUTS", outputs))
    fields = {
        "architecture": {"name": "colour-rules"},
        "classes": [*CONDITIONS, HEALTHY],
        "conditions": list(CONDITIONS),
        "input_size": 1024,
        "retake_advice": RETAKE_ADVICE if photo_check else {},
    }
    described = ModelMetadata(**fields | metadata).model_dump_json()
    onnx.helper.set_model_props(model, {METADATA_KEY: described})
    onnx.save(model, path)
    return Path(path)

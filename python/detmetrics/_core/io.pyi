from detmetrics._core import InputOptions, Options, Result, Source

def evaluate(
    truth: Source, detections: Source, options: Options, inputs: InputOptions
) -> Result: ...
def validated(
    truth: Source, detections: Source, options: Options, inputs: InputOptions
) -> Options: ...

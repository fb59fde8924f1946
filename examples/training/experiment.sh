#!/bin/bash
# Trains three small models on generated scenes and compares them: about eight minutes on one core.
# Usage: experiment.sh FOLDER [SEED]
set -euo pipefail
here=$(realpath "$(dirname "$0")")
mkdir -p "$1" && cd "$1"
export OMP_NUM_THREADS=1

python "$here/generate_scenes.py" train --count 600 --seed 0
python "$here/generate_scenes.py" test --count 200 --seed 1
for anchors in default study; do
    python "$here/ia_mask_rcnn.py" train $anchors.onnx --anchors $anchors \
        --backbone tiny --sides 160 192 --batch 4 --rate 3e-3 --steps 1500 --seed "${2:-0}"
done
python "$here/centroid_unet.py" train unet.onnx \
    --width 6 --side 96 --rate 5e-3 --steps 1500 --seed "${2:-0}"
for model in default study unet; do
    detmetrics run $model.onnx test --output $model.json --threads 1
done

# Exit code 1 says that the second model is worse, which is a finding here and no fault.
detmetrics compare test default.json study.json --iou 0.35 --score 0.5 \
    --by size --size-edges 16,32 || [ $? = 1 ]
detmetrics compare test study.json unet.json --distance 5 --score 0.5 \
    --class-agnostic || [ $? = 1 ]

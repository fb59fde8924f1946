// The model's classes: their names, and which of them are kept.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/runtime/detector.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

/// COCO's 80 classes, in the order of the models that are trained on it.
std::vector<std::string> coco_classes();

/// The names in a Python list or dict, as Ultralytics and YOLOv5 write them into an ONNX file.
std::vector<std::string> quoted_names(std::string_view literal);

/// A name, and its halves if it is like BirdNET's "Scientific name_Common name".
std::vector<std::string> spellings_of(const std::string& name);

/// Gives `model` the names that `config` or its metadata has. Throws Error if they do not fit it.
void name_classes(Model& model, const Signature& signature, const ModelConfig& config);

/// The sorted numbers of the classes that `settings` keep, or none for all. Asking by COCO's names
/// for classes of a model that has 80 or 91 without names gives it those names, and adds a warning.
std::vector<Index> choose_classes(Model& model, const Settings& settings,
                                  std::vector<std::string>& warnings);

/// Throws Error if the model gave a class that its list of names lacks.
void keep_classes(std::vector<Detection>& detections, const Model& model,
                  const std::vector<Index>& only);

}  // namespace detmetrics::runtime

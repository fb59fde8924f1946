// Decoding on another thread, while the model is busy with what came before.
#pragma once

#include <functional>
#include <future>
#include <utility>

namespace detmetrics::runtime {

/// Always one value ahead, so `make` is called once more than `take`.
template <class Value>
class Ahead {
public:
    explicit Ahead(std::function<Value()> make) : make_(std::move(make)) { start(); }
    Ahead(const Ahead&) = delete;
    Ahead& operator=(const Ahead&) = delete;
    ~Ahead() = default;

    Value take() {
        Value value = next_.get();
        start();
        return value;
    }

private:
    void start() { next_ = std::async(std::launch::async, std::ref(make_)); }

    std::function<Value()> make_;
    std::future<Value> next_;
};

}  // namespace detmetrics::runtime

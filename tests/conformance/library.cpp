// Classes, lambdas and the standard containers, as ordinary C++ uses them.
// flavours: o2
// also(aarch64 x86_64): -Os -g -fno-exceptions
// also(riscv64): -Os -fno-exceptions
#include "check.h"
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct Shape { virtual ~Shape() { mix(1); } virtual double area() const = 0; };
struct Named { std::string name = "a name too long to be kept in line"; virtual size_t length() const { return name.size(); } };
struct Square : Named, Shape {
  double side;
  explicit Square(double side) : side(side) {}
  double area() const override { return side * side; }
};

APART std::optional<std::pair<short, float>> halve(int n) { if (n & 1) return {}; return std::pair<short, float>(n / 2, n); }
APART double call(const Shape &shape, double (Shape::*method)() const) { return (shape.*method)(); }
APART int once() { static int value = draw() % 100; return value++; }

int main() {
  std::vector<int> numbers;
  for (int i = 0; i < 200; i++) numbers.push_back(draw() % 1000);
  std::sort(numbers.begin(), numbers.end(), [](int a, int b) { return a > b; });
  std::map<std::string, long> counts;
  for (int n : numbers) counts[std::to_string(n % 37) + "th"] += n;
  std::function<void(const std::string &, long)> note = [bias = once()](auto &key, long n) { mix(std::hash<std::string>()(key) + n + bias); };
  for (auto &[key, n] : counts) note(key, n);
  report("containers");
  std::shared_ptr<Shape> shape = std::make_shared<Square>(HIDE(1.5));
  std::weak_ptr<Shape> weak = shape;
  CHECK(call(*weak.lock(), &Shape::area) == 2.25 && dynamic_cast<Named &>(*shape).length() == 34);
  shape.reset();
  CHECK(weak.expired() && !halve(HIDE(3)) && halve(HIDE(-8))->first == -4 && once() + 1 == once());
  report("classes");
}

// The floor for reading a .pt2: simdjson's bare parse of a JSON file that is already in memory, with a new parser as
// in a new process. Prints one line of JSON. Usage: parse_bench FILE
#include <ctime>
#include <iostream>

#include <simdjson.h>

int main(int argc, char** argv) {
  simdjson::padded_string text;
  if (argc != 2 || simdjson::padded_string::load(argv[1]).get(text) != simdjson::SUCCESS) {
    std::cerr << "usage: parse_bench FILE.json\n";
    return 2;
  }
  const std::clock_t start = std::clock();
  simdjson::dom::parser parser;
  const simdjson::error_code error = parser.parse(text).error();
  const std::clock_t end = std::clock();
  if (error != simdjson::SUCCESS) {
    std::cerr << simdjson::error_message(error) << '\n';
    return 2;
  }
  std::cout << R"({"cpu_s": )" << static_cast<double>(end - start) / CLOCKS_PER_SEC << "}\n";
  return 0;
}

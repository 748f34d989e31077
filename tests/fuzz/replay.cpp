// Stands in for libFuzzer's main: runs a fuzzer once on each file that is named.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    std::ifstream file(argv[i], std::ios::binary);
    std::cerr << (file ? "replaying " : "cannot read ") << argv[i] << '\n';
    if (!file) return 1;
    std::vector<uint8_t> input(std::istreambuf_iterator<char>(file), {});
    input.shrink_to_fit();  // So that AddressSanitizer sees a read past the end.
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
  return 0;
}

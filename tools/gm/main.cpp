#include "program.h"

int main(int argc, char** argv) { return gm::runProgram(argc, argv); }

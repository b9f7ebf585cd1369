// LLVM's C++ symbols that Mesa needs.
typedef int NoSymbolsYet;

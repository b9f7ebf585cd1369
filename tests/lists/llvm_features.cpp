// Asks LLVM which features it turns on, for each line `TRIPLE CPU FEATURES` of the input. Prints a line of their names.
#include <iostream>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

int main() {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargetMCs();
    for (std::string name, cpu, features, error; std::cin >> name >> cpu >> features;) {
        const llvm::Triple triple(name);
        const std::unique_ptr<llvm::MCSubtargetInfo> info(
            llvm::TargetRegistry::lookupTarget(triple, error)->createMCSubtargetInfo(triple, cpu, features));
        for (const auto &feature : info->getEnabledProcessorFeatures()) std::cout << feature.Key << ' ';
        std::cout << '\n';
    }
}

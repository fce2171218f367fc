// CANN's bank of tuned tilings. Ours is empty, so operators work out their own, and how to read an entry is not kept.
#include <runtime_kb_api.h>

#include <register/tuning_bank_key_registry.h>

uint32_t RuntimeKb::QueryBank(const void*, size_t, const std::string&, const std::string&, uint32_t,
                              tuningtiling::TuningTilingDefPtr&) {
    constexpr uint32_t kNoSuchKey = 1;
    return kNoSuchKey;
}

namespace tuningtiling {

void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString&, TuningTilingDefConstructor) {}

OpBankKeyFuncRegistry::OpBankKeyFuncRegistry(const ge::AscendString&, const OpBankKeyConvertFun&) {}
OpBankKeyFuncRegistry::OpBankKeyFuncRegistry(const ge::AscendString&, const OpBankParseFun&, const OpBankLoadFun&) {}
OpBankKeyFuncRegistryV2::OpBankKeyFuncRegistryV2(const ge::AscendString&, const OpBankKeyConvertFunV2&) {}

// Operators look this function up again, to log the key that they ask for.
OpBankKeyFuncRegistryV2::OpBankKeyFuncRegistryV2(const ge::AscendString& type, const OpBankParseFunV2& parse,
                                                 const OpBankLoadFunV2&) {
    RegisteredOpFuncInfoV2()[type].SetOpParseFuncV2(parse);
}

std::unordered_map<ge::AscendString, OpBankKeyFuncInfoV2>& OpBankKeyFuncRegistryV2::RegisteredOpFuncInfoV2() {
    static std::unordered_map<ge::AscendString, OpBankKeyFuncInfoV2> registered;
    return registered;
}

void OpBankKeyFuncInfoV2::SetOpParseFuncV2(const OpBankParseFunV2& parse) { parse_funcV2_ = parse; }
const OpBankParseFunV2& OpBankKeyFuncInfoV2::GetBankKeyParseFuncV2() const { return parse_funcV2_; }

}  // namespace tuningtiling

// The stand-in's register/register.h. No graph engine reads a plugin here, so it only has to leave its names.
#pragma once

namespace domi {

enum FrameworkType { CAFFE = 0, TENSORFLOW = 3, ONNX = 5 };

struct OpRegistrationData {
    explicit OpRegistrationData(const char* name) : type(name) {}
    OpRegistrationData& FrameworkType(domi::FrameworkType) { return *this; }
    OpRegistrationData& OriginOpType(const char* name) { return origin = name, *this; }

    const char *type, *origin;
};

}  // namespace domi

#define REGISTER_CUSTOM_OP(type) __attribute__((used)) static auto standinPlugin = ::domi::OpRegistrationData(type)

// From the arguments of an operator's first function to its tensors and attributes, and the variant that takes them.
#pragma once

#include <algorithm>

#include "objects.h"
#include "question.h"

namespace ascbuild::aclnn {

class Binding {
public:
    Binding(const Call& call, Executor& executor) : call_(call), executor_(executor), op_(executor.op) {}

    aclnnStatus bind(const Arguments& arguments) {
        const std::vector<Record> attrs = op_.all("attr");
        for (const Record& attr : attrs) {
            executor_.attrs.push_back(fromHex(attr.text("default")));
        }
        for (const Argument* one = arguments.list; one != arguments.list + arguments.count; ++one) {
            const size_t port = one->index + (one->role == Role::Output ? op_.inputs : 0);
            const aclnnStatus status = one->role == Role::Attr ? bindAttr(*one, attrs[one->index].number("is_required"))
                                                               : bindPort(*one, port);
            if (status != OK) {
                return status;
            }
        }
        // A scalar may take the dtype of a later input.
        for (const Argument* one = arguments.list; one != arguments.list + arguments.count; ++one) {
            if ((one->kind == Kind::Scalar || one->kind == Kind::ScalarList) && one->role == Role::Input) {
                if (const aclnnStatus status = mergeScalars(one->index, one->kind == Kind::ScalarList)) {
                    return status;
                }
            }
        }
        return chooseVariant();
    }

private:
    static constexpr size_t kMostMembers = 256, kMostAxes = 25;

    std::shared_ptr<Object> find(const Argument& argument) const {
        return objects.find(call_, static_cast<Sort>(argument.kind), argument.value, argument.name);
    }

    aclnnStatus bindAttr(const Argument& argument, bool isRequired) {
        std::string& attr = executor_.attrs[argument.index];
        const void* const value = argument.value;
        if (!value) {
            return isRequired ? call_.refuse(kNullArgument, formatted("%s is null", argument.name)) : OK;
        }
        if (argument.kind == Kind::Int) {
            attr = question::scalarAttr(bytesIn(*static_cast<const int64_t*>(value)));
        } else if (argument.kind == Kind::Float) {
            attr = question::scalarAttr(bytesIn(static_cast<float>(*static_cast<const double*>(value))));
        } else if (argument.kind == Kind::Bool) {
            attr = question::scalarAttr(bytesIn(*static_cast<const bool*>(value)));
        } else if (argument.kind == Kind::Str) {
            attr = question::scalarAttr(static_cast<const char*>(value));
        } else if (const auto array = find(argument)) {
            attr = question::listAttr(array->operand.elements(), *array->operand.values);
        } else {
            return kBadArgument;
        }
        return OK;
    }

    aclnnStatus bindPort(const Argument& argument, size_t port) {
        Slot& slot = executor_.slots[port];
        slot.isParameter = true;
        if (!argument.value && op_.ports[port].isOptional) {
            return OK;
        }
        const auto object = find(argument);
        if (!object) {
            return statusFor(argument.value);
        }
        if (argument.kind != Kind::TensorList && argument.kind != Kind::ScalarList) {
            return add(slot, *object, argument.value, argument.name);
        }
        const Sort sort = argument.kind == Kind::TensorList ? Sort::Tensor : Sort::Scalar;
        if (sort == Sort::Tensor && object->members.size() > kMostMembers) {
            return call_.refuse(kBadArgument, formatted("%s has %zu tensors, and a list may have %zu", argument.name,
                                                        object->members.size(), kMostMembers));
        }
        for (const void* handle : object->members) {
            const std::string name = formatted("%s[%zu]", argument.name, slot.members.size());
            const auto member = objects.find(call_, sort, handle, name);
            if (const aclnnStatus status = member ? add(slot, *member, handle, name) : statusFor(handle)) {
                return status;
            }
        }
        return OK;
    }

    aclnnStatus add(Slot& slot, const Object& object, const void* handle, const std::string& name) {
        Operand& operand = slot.members.emplace_back(object.operand);
        operand.name = name;
        operand.handle = handle;
        if (operand.shape.size() > kMostAxes || !operand.isSound()) {
            return call_.refuse(kBadArgument, formatted("%s has the shape %s, the strides %s and the offset %" PRId64
                                                        "; none may be negative or huge, and %zu axes are the most",
                                                        name.c_str(), listed(operand.shape).c_str(),
                                                        listed(operand.strides).c_str(), operand.offset, kMostAxes));
        }
        constexpr int kDhwcn = 31;
        for (int plain :
             {int{ACL_FORMAT_NCHW}, int{ACL_FORMAT_NHWC}, int{ACL_FORMAT_NCL}, int{ACL_FORMAT_NCDHW}, kDhwcn}) {
            if (operand.format == plain && !op_.has("has_strict_formats")) {
                operand.format = ACL_FORMAT_ND;
            }
        }
        return OK;
    }

    // They become one tensor. A double becomes a float, unless it takes the dtype of a later input.
    aclnnStatus mergeScalars(size_t port, bool isList) {
        std::vector<Operand>& members = executor_.slots[port].members;
        if (members.empty()) {
            return OK;
        }
        const Record& record = op_.ports[port].record;
        const int like = record.number("scalar_like"), stated = record.number("scalar_type");
        Operand merged = members.front();
        const bool hasModel = like >= 0 && !executor_.slots[like].members.empty();
        if (merged.type == ACL_DOUBLE && !(hasModel && size_t(like) > port)) {
            merged.type = ACL_FLOAT;
        } else if (hasModel || stated != ACL_DT_UNDEFINED) {
            merged.type = hasModel ? executor_.slots[like].members.front().type : stated;
        }
        merged.values = "";
        for (const Operand& scalar : members) {
            const auto element = converted(*scalar.values, scalar.type, merged.type);
            if (!element) {
                return call_.refuse(kBadArgument, formatted("%s is %s, which cannot become %s", scalar.name.c_str(),
                                                            typeOf(scalar.type).name, typeOf(merged.type).name));
            }
            *merged.values += *element;
        }
        merged.shape = isList ? Sizes{int64_t(members.size())} : Sizes{};
        merged.strides = denseStrides(merged.shape);
        members = {merged};
        return OK;
    }

    static std::string wordsFor(int type, int format) {
        return typeOf(type).name + (format == ACL_FORMAT_ND ? "" : formatted(" in format %d", format));
    }

    // Optional tensors rule nothing out, and a list counts as its first member.
    aclnnStatus chooseVariant() {
        constexpr size_t kMostListed = 24;
        size_t fewestMisses = SIZE_MAX, count = 0;
        std::string offered, given;
        for (const Record& combination : op_.all("combination")) {
            const Sizes types = numbersIn(combination.text("dtypes")), formats = numbersIn(combination.text("formats"));
            size_t misses = 0;
            bool fits = true;
            std::string words;
            given.clear();
            for (size_t port = 0; port < op_.ports.size(); ++port) {
                if (const auto& members = executor_.slots[port].members; !members.empty()) {
                    const Operand& first = members.front();
                    const bool misfits = first.type != types[port] || first.format != formats[port];
                    misses += misfits;
                    fits &= !misfits || op_.ports[port].isOptional;
                    given += (given.empty() ? "" : ", ") + first.name + " of " + wordsFor(first.type, first.format);
                    words += (words.empty() ? "" : ", ") + wordsFor(types[port], formats[port]);
                }
            }
            if (fits && misses < fewestMisses) {
                fewestMisses = misses;
                executor_.variant = combination.text("variant");
            }
            if (offered.find("(" + words + ")") == std::string::npos && ++count <= kMostListed + 1) {
                offered += (offered.empty() ? "" : ", ") + (count > kMostListed ? "..." : "(" + words + ")");
            }
        }
        return fewestMisses != SIZE_MAX ? OK
                                        : call_.refuse(kBadArgument, "there is no kernel for " + given + "; " +
                                                                         op_.record.text("type") + " takes " + offered);
    }

    const Call& call_;
    Executor& executor_;
    const Operator& op_;
};

}  // namespace ascbuild::aclnn

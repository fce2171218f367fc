// libopapi.so: the built-in operators that hand-written aclnn functions call.
struct aclTensor;
struct aclOpExecutor;

namespace standin {
const aclTensor* contiguous(const aclTensor*, aclOpExecutor*);
const aclTensor* addCopy(const aclTensor*, const aclTensor*, aclOpExecutor*);
}  // namespace standin

namespace l0op {
const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor) { return standin::contiguous(x, executor); }
const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor) {
    return standin::addCopy(x, y, executor);
}
}  // namespace l0op

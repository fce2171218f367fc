// Leaves the C++ text of each BEGIN_TILING_DATA_DEF struct in the library, where the operator compiler finds it.
#ifndef STANDIN_STRING
#define STANDIN_STRING(...) #__VA_ARGS__
#define STANDIN_NUMBER(number) STANDIN_STRING(number)
#define STANDIN_JOIN(a, b) a##b
#define STANDIN_PIECE_AT(number, text)                                       \
    __attribute__((used)) static const char* STANDIN_JOIN(piece, number)() { \
        return "@tiling " STANDIN_NUMBER(number) " " text;                   \
    }
#define STANDIN_PIECE(text) STANDIN_PIECE_AT(__COUNTER__, text)

#undef BEGIN_TILING_DATA_DEF
#undef TILING_DATA_FIELD_DEF
#undef END_TILING_DATA_DEF
#undef REGISTER_TILING_DATA_CLASS
#define BEGIN_TILING_DATA_DEF(Name)              \
    class Name : public ::optiling::TilingDef {  \
    public:                                      \
        Name() : ::optiling::TilingDef(#Name) {} \
        STANDIN_PIECE("struct alignas(8) " #Name " {")
#define TILING_DATA_FIELD_DEF(Type, name)                                                \
    void set_##name(Type value) { *static_cast<Type*>(FieldAt(name##Offset_)) = value; } \
    Type get_##name() const { return *static_cast<Type*>(FieldAt(name##Offset_)); }      \
    size_t name##Offset_ = PlaceField(sizeof(Type), alignof(Type));                      \
    STANDIN_PIECE(#Type " " #name ";")
// clang-format off
#define END_TILING_DATA_DEF STANDIN_PIECE("};") };
// clang-format on
#define REGISTER_TILING_DATA_CLASS(type, Name) STANDIN_PIECE("using StandinTiling = " #Name ";")
// Arrays and nested structs would be left out of the text, so they do not compile.
#undef TILING_DATA_FIELD_DEF_ARR
#undef TILING_DATA_FIELD_DEF_STRUCT
#endif

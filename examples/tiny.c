/* A small language with a JIT, written against LLVM's C API alone. It runs the same on either library:
 *
 *   cc tiny.c $(llvm-config-22 --cflags --ldflags --libs) -o tiny && ./tiny < numbers.tiny
 *   cc tiny.c $(pkg-config --cflags --libs riffle-llvm) -o tiny && ./tiny < numbers.tiny
 *
 * Its values are 64-bit integers. Each function is a module; each other statement is compiled, run and thrown away.
 *
 *   program    = { "def" name "(" [ name { "," name } ] ")" statement | statement }
 *   statement  = "{" { statement } "}" | "if" expression statement [ "else" statement ] | "while" expression statement
 *              | ( "return" | "print" | name "=" ) expression ";"
 *   expression = numbers, names and calls, with ( ), unary -, then * / %, then + -, then < > = */
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 32, MAX_VARIABLES = 64, MAX_ARGUMENTS = 8 };

typedef struct {
    char text[MAX_NAME]; /* empty at the end of the input */
} Token;

static Token token;
static LLVMOrcLLJITRef jit;

/* The function that is being compiled. */
static LLVMContextRef context;
static LLVMModuleRef module;
static LLVMBuilderRef builder;
static LLVMValueRef function;
static LLVMTypeRef integer;
static struct {
    Token name;
    LLVMValueRef slot;
} variables[MAX_VARIABLES];
static unsigned variable_count;

static _Noreturn void stop(const char *problem) {
    (void)fprintf(stderr, "tiny: %s, near '%s'\n", problem, token.text);
    exit(EXIT_FAILURE);
}

static void check(LLVMErrorRef error) {
    if (error) stop(LLVMGetErrorMessage(error));
}

/* ---- Reading ---- */

static bool is_in_word(int c) { return isalnum(c) || c == '_'; }

/* Returns the token that it steps over. */
static Token advance(void) {
    const Token old = token;
    int c = getchar();
    for (bool is_comment = false; c != EOF && (is_comment || isspace(c) || c == '#'); c = getchar())
        is_comment = c == '#' || (is_comment && c != '\n');
    token = (Token){{(char)(c == EOF ? 0 : c)}};
    if (!is_in_word(c)) return old;
    for (size_t length = 1; is_in_word(c = getchar()); token.text[length++] = (char)c)
        if (length == MAX_NAME - 1) stop("a word is too long");
    (void)ungetc(c, stdin);
    return old;
}

static bool accept(const char *text) {
    if (strcmp(token.text, text) != 0) return false;
    advance();
    return true;
}

static void expect(const char *text) {
    if (!accept(text)) stop("something is missing");
}

static Token read_name(void) {
    if (!isalpha((unsigned char)token.text[0])) stop("expected a name");
    return advance();
}

/* ---- Compiling ---- */

static LLVMValueRef number(uint64_t value) { return LLVMConstInt(integer, value, false); }
static LLVMBasicBlockRef new_block(const char *name) { return LLVMAppendBasicBlockInContext(context, function, name); }

/* A variable starts as 0, in a slot at the top of the function. */
static LLVMValueRef slot_of(Token name) {
    for (unsigned i = 0; i < variable_count; i++)
        if (strcmp(variables[i].name.text, name.text) == 0) return variables[i].slot;
    if (variable_count == MAX_VARIABLES) stop("too many variables");
    LLVMBasicBlockRef here = LLVMGetInsertBlock(builder);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef slot = LLVMBuildAlloca(builder, integer, name.text);
    LLVMBuildStore(builder, number(0), slot);
    LLVMPositionBuilderAtEnd(builder, here);
    variables[variable_count].name = name;
    return variables[variable_count++].slot = slot;
}

/* The number of parameters is part of the symbol, so a call with the wrong number finds nothing. */
static LLVMValueRef declare(const char *name, unsigned count) {
    char symbol[2 * MAX_NAME];
    (void)snprintf(symbol, sizeof symbol, "%s.%u", name, count);
    LLVMTypeRef parameters[MAX_ARGUMENTS];
    for (unsigned i = 0; i < count; i++) parameters[i] = integer;
    LLVMValueRef known = LLVMGetNamedFunction(module, symbol);
    return known ? known : LLVMAddFunction(module, symbol, LLVMFunctionType(integer, parameters, count, false));
}

static LLVMValueRef call(const char *name, LLVMValueRef *arguments, unsigned count) {
    LLVMValueRef callee = declare(name, count);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

static LLVMValueRef expression(int level);

static LLVMValueRef operand(void) {
    if (isdigit((unsigned char)token.text[0])) return number(strtoull(advance().text, NULL, 10));
    if (accept("-")) return LLVMBuildNeg(builder, operand(), "");
    if (accept("(")) {
        LLVMValueRef inner = expression(0);
        expect(")");
        return inner;
    }
    const Token name = read_name();
    if (!accept("(")) return LLVMBuildLoad2(builder, integer, slot_of(name), "");
    LLVMValueRef arguments[MAX_ARGUMENTS];
    unsigned count = 0;
    for (; !accept(")"); arguments[count++] = expression(0)) {
        if (count) expect(",");
        if (count == MAX_ARGUMENTS) stop("too many arguments");
    }
    return call(name.text, arguments, count);
}

static LLVMValueRef operate(char sign, LLVMValueRef x, LLVMValueRef y) {
    switch (sign) {
    case '*': return LLVMBuildMul(builder, x, y, "");
    case '/': return LLVMBuildSDiv(builder, x, y, "");
    case '%': return LLVMBuildSRem(builder, x, y, "");
    case '+': return LLVMBuildAdd(builder, x, y, "");
    case '-': return LLVMBuildSub(builder, x, y, "");
    default: break;
    }
    const LLVMIntPredicate predicate = sign == '<' ? LLVMIntSLT : sign == '>' ? LLVMIntSGT : LLVMIntEQ;
    return LLVMBuildZExt(builder, LLVMBuildICmp(builder, predicate, x, y, ""), integer, "");
}

static LLVMValueRef expression(int level) {
    static const char *const signs[] = {"<>=", "+-", "*/%"};
    if (level == sizeof signs / sizeof *signs) return operand();
    LLVMValueRef value = expression(level + 1);
    while (token.text[0] && strchr(signs[level], token.text[0])) {
        const char sign = advance().text[0];
        value = operate(sign, value, expression(level + 1));
    }
    return value;
}

static void statement(void);

/* Compiles a condition and the statement that it guards, which goes on to `next`. */
static void guarded(LLVMBasicBlockRef next) {
    LLVMValueRef condition = LLVMBuildICmp(builder, LLVMIntNE, expression(0), number(0), "");
    LLVMBasicBlockRef yes = new_block("yes"), no = new_block("no");
    LLVMBuildCondBr(builder, condition, yes, no);
    LLVMPositionBuilderAtEnd(builder, yes);
    statement();
    LLVMBuildBr(builder, next);
    LLVMPositionBuilderAtEnd(builder, no);
}

static void go_to(LLVMBasicBlockRef block) {
    LLVMBuildBr(builder, block);
    LLVMPositionBuilderAtEnd(builder, block);
}

static void simple_statement(void) {
    if (accept("return")) {
        LLVMBuildRet(builder, expression(0));
        LLVMPositionBuilderAtEnd(builder, new_block("unreached"));
    } else if (accept("print")) {
        call("print", (LLVMValueRef[]){expression(0)}, 1);
    } else {
        LLVMValueRef slot = slot_of(read_name());
        expect("=");
        LLVMBuildStore(builder, expression(0), slot);
    }
    expect(";");
}

static void statement(void) {
    if (accept("{")) {
        while (!accept("}")) statement();
    } else if (accept("if")) {
        LLVMBasicBlockRef after = new_block("after");
        guarded(after);
        if (accept("else")) statement();
        go_to(after);
    } else if (accept("while")) {
        LLVMBasicBlockRef test = new_block("test");
        go_to(test);
        guarded(test);
    } else {
        simple_statement();
    }
}

/* Compiles the next statement as the body of a function, and gives its module to the JIT. */
static void define(const char *name, const Token *parameters, unsigned count, LLVMOrcResourceTrackerRef tracker) {
    context = LLVMContextCreate();
    module = LLVMModuleCreateWithNameInContext(name, context);
    builder = LLVMCreateBuilderInContext(context);
    integer = LLVMInt64TypeInContext(context);
    function = declare(name, count);
    variable_count = 0;
    LLVMPositionBuilderAtEnd(builder, new_block("entry"));
    go_to(new_block("body"));
    for (unsigned i = 0; i < count; i++) LLVMBuildStore(builder, LLVMGetParam(function, i), slot_of(parameters[i]));
    statement();
    LLVMBuildRet(builder, number(0));
    LLVMDisposeBuilder(builder);

    LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    check(LLVMRunPasses(module, "default<O2>", NULL, options));
    LLVMDisposePassBuilderOptions(options);
    LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
    check(LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, tracker, LLVMOrcCreateNewThreadSafeModule(module, owner)));
    LLVMOrcDisposeThreadSafeContext(owner);
}

/* ---- Running ---- */

static void definition(LLVMOrcResourceTrackerRef tracker) {
    const Token name = read_name();
    Token parameters[MAX_ARGUMENTS];
    unsigned count = 0;
    for (expect("("); !accept(")"); parameters[count++] = read_name()) {
        if (count) expect(",");
        if (count == MAX_ARGUMENTS) stop("too many parameters");
    }
    define(name.text, parameters, count, tracker);
}

static void run_statement(LLVMOrcResourceTrackerRef tracker) {
    LLVMOrcExecutorAddress address = 0;
    define("_statement", NULL, 0, tracker);
    check(LLVMOrcLLJITLookup(jit, &address, "_statement.0"));
    ((int64_t (*)(void))(uintptr_t)address)(); /* NOLINT(performance-no-int-to-ptr) */
    check(LLVMOrcResourceTrackerRemove(tracker));
}

static int64_t print(int64_t value) { return printf("%" PRId64 "\n", value); }

int main(void) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    check(LLVMOrcCreateLLJIT(&jit, NULL));
    LLVMOrcJITDylibRef dylib = LLVMOrcLLJITGetMainJITDylib(jit);
    LLVMOrcCSymbolMapPair own = {LLVMOrcLLJITMangleAndIntern(jit, "print.1"),
                                 {(uintptr_t)print, {LLVMJITSymbolGenericFlagsExported, 0}}};
    check(LLVMOrcJITDylibDefine(dylib, LLVMOrcAbsoluteSymbols(&own, 1)));
    for (advance(); token.text[0];) {
        LLVMOrcResourceTrackerRef tracker = LLVMOrcJITDylibCreateResourceTracker(dylib);
        if (accept("def"))
            definition(tracker);
        else
            run_statement(tracker);
        LLVMOrcReleaseResourceTracker(tracker);
    }
    check(LLVMOrcDisposeLLJIT(jit));
}

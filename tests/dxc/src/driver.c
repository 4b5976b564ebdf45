// Compiles and validates the jobs 0 to COUNT - 1 of the current folder:  driver LIBRARY COUNT
//
// Job N is N.hlsl, with one argument to a line in N.arguments. Its verdict is N.errors, which is empty if DXC takes it.
// The interfaces are those of dxcapi.h, as far as they are called.

#include <windows.h>

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 32 };

#define UNKNOWN_METHODS(Self)            \
    void *QueryInterface, *AddRef;       \
    ULONG (WINAPI *Release)(struct Self *)

typedef struct {
    const void *text;
    SIZE_T size;
    UINT code_page;
} Buffer;

typedef struct Blob {
    struct {
        UNKNOWN_METHODS(Blob);
        void *(WINAPI *GetBufferPointer)(struct Blob *);
        SIZE_T (WINAPI *GetBufferSize)(struct Blob *);
    } *methods;
} Blob;

typedef struct Result {
    struct {
        UNKNOWN_METHODS(Result);
        HRESULT (WINAPI *GetStatus)(struct Result *, HRESULT *);
        void *GetResult;
        HRESULT (WINAPI *GetErrorBuffer)(struct Result *, Blob **);
    } *methods;
} Result;

typedef struct Compiler {
    struct {
        UNKNOWN_METHODS(Compiler);
        HRESULT (WINAPI *Compile)(struct Compiler *, const Buffer *, LPCWSTR *, UINT32, void *, REFIID, Result **);
    } *methods;
} Compiler;

typedef HRESULT (WINAPI *CreateInstance)(REFCLSID, REFIID, Compiler **);

static void fail(const char *what) {
    fprintf(stderr, "%s\n", what);
    exit(2);
}

static GUID guid(const wchar_t *text) {
    GUID parsed;
    if (FAILED(IIDFromString(text, &parsed)))
        fail("a GUID is malformed");
    return parsed;
}

static FILE *open_job_file(int job, const char *extension, const char *mode) {
    char name[32];
    snprintf(name, sizeof name, "%d.%s", job, extension);
    FILE *file = fopen(name, mode);
    if (!file)
        fail("a job's file cannot be opened");
    return file;
}

// The text ends in a zero, which its size does not count.
static Buffer read_job_file(int job, const char *extension) {
    FILE *file = open_job_file(job, extension, "rb");
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    char *text = calloc(size + 1, 1);
    if (!text || fread(text, 1, size, file) != size)
        fail("a job's file cannot be read");
    fclose(file);
    return (Buffer){text, size, CP_UTF8};
}

static void judge(Compiler *compiler, int job) {
    Buffer source = read_job_file(job, "hlsl"), lines = read_job_file(job, "arguments");
    wchar_t *wide = calloc(lines.size + 1, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, lines.text, lines.size, wide, lines.size);
    LPCWSTR arguments[MOST_ARGUMENTS];
    UINT32 count = 0;
    for (wchar_t *line = wide; *line && count < MOST_ARGUMENTS;) {
        arguments[count++] = line;
        line += wcscspn(line, L"\n");
        if (*line)
            *line++ = 0;
    }

    GUID result_interface = guid(L"{58346CDA-DDE7-4497-9461-6F87AF5E0659}");
    Result *result;
    HRESULT status;
    if (FAILED(compiler->methods->Compile(compiler, &source, arguments, count, NULL, &result_interface, &result)))
        fail("DXC did not run");
    result->methods->GetStatus(result, &status);

    FILE *verdict = open_job_file(job, "errors", "wb");
    if (FAILED(status)) {
        Blob *errors = NULL;
        fprintf(verdict, "status %#lx\n", status);
        if (SUCCEEDED(result->methods->GetErrorBuffer(result, &errors)) && errors) {
            fwrite(errors->methods->GetBufferPointer(errors), 1, errors->methods->GetBufferSize(errors), verdict);
            errors->methods->Release(errors);
        }
    }
    fclose(verdict);
    result->methods->Release(result);
    free(wide);
    free((void *)lines.text);
    free((void *)source.text);
}

int main(int argc, char **argv) {
    if (argc != 3)
        fail("usage: driver LIBRARY COUNT");
    HMODULE library = LoadLibraryA(argv[1]);
    CreateInstance create = library ? (CreateInstance)(void *)GetProcAddress(library, "DxcCreateInstance") : NULL;
    GUID compiler_class = guid(L"{73E22D93-E6CE-47F3-B5BF-F0664F39C1B0}");
    GUID compiler_interface = guid(L"{228B4687-5A6A-4730-900C-9702B2203F54}");
    Compiler *compiler;
    if (!create || FAILED(create(&compiler_class, &compiler_interface, &compiler)))
        fail("DXC's library cannot be loaded");
    for (int job = 0; job < atoi(argv[2]); job++)
        judge(compiler, job);
    return 0;
}

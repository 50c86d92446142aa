"""Lists the arithmetic types, and the functions and headers of the C and POSIX libraries, as they are on Linux."""

from functools import lru_cache

from extractors.languages.cpp.preprocessing.tokens import word_set

_ALIASES = {
    "signed char": "int8_t",
    "unsigned char": "uint8_t",
    "short": "int16_t",
    "unsigned short": "uint16_t",
    "int": "int32_t",
    "unsigned": "uint32_t",
    "long": "int64_t ssize_t ptrdiff_t intptr_t intmax_t off_t time_t",
    "unsigned long": "uint64_t size_t uintptr_t uintmax_t",
    "bool": "_Bool",
}
_CANONICAL = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_PROMOTED = (
    "bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "wchar_t",
    "char16_t",
    "char8_t",
)
_OTHERS = ("int", "unsigned", "long", "unsigned long", "long long", "unsigned long long", "double", "long double")

# For each arithmetic type, the one that it is promoted to. `__number` stands for any of them.
PROMOTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_PROMOTED, ("int",)),
    **dict.fromkeys((*_OTHERS, "__number"), ()),
    "char32_t": ("unsigned",),
    "float": ("double",),
}


@lru_cache(maxsize=10_000)
def arithmetic_type(written: str) -> str | None:
    """The usual spelling of an arithmetic type or `void`: `unsigned long` for `size_t` and for `long unsigned int`."""
    words = sorted(written.split(), key=lambda word: word not in ("signed", "unsigned"))
    if len(words) > 1 or words == ["signed"]:
        words = [word for word in words if word != "int" and (word != "signed" or "char" in words)] or ["int"]
    name = " ".join(words)
    return name if name in PROMOTIONS or name == "void" else _CANONICAL.get(name)


# A repository may define these for other systems. Only a file that includes such a definition can mean it.
FUNCTIONS = word_set(
    "abort abs accept access alloca asprintf assert atexit atof atoi atol basename bind bsearch calloc ceil"
    " chdir chmod clearerr clock clock_gettime close closedir connect dirname dlclose dlerror dlopen dlsym dup"
    " dup2 errno execv execvp exit fabs fclose fcntl fdopen feof ferror fflush fgetc fgets fileno floor fopen"
    " fork fprintf fputc fputs fread free freeaddrinfo fseek fstat fsync ftell ftruncate fwrite getaddrinfo getc"
    " getcwd getenv gethostname getline getopt getopt_long getpid getsockopt gettimeofday gmtime gmtime_r"
    " inet_ntop inet_pton ioctl isalnum isalpha isatty isdigit isinf isnan isspace kill listen localtime"
    " localtime_r log lseek lstat main malloc memchr memcmp memcpy memmem memmove memrchr memset mkdir mkdtemp"
    " mkstemp mktime mmap munmap nanosleep open opendir optarg optind pclose perror pipe poll popen pow pread"
    " printf putc putchar putenv puts pwrite qsort raise rand random read readdir readlink realloc realpath recv"
    " remove rename rmdir round scandir select send setenv setsockopt shutdown signal sleep snprintf socket"
    " sprintf sqrt srand sscanf stat stderr stdin stdout strcasecmp strcat strchr strcmp strcpy strdup strerror"
    " strftime strlen strncasecmp strncmp strncpy strndup strnlen strptime strrchr strsep strstr strtod strtok"
    " strtok_r strtol strtoll strtoul strtoull system time timegm tolower toupper unlink unsetenv usleep"
    " vasprintf vfprintf vsnprintf wait waitpid write"
)
HEADERS = frozenset(
    f"{name}.h"
    for name in word_set(
        "assert ctype dirent dlfcn endian errno error fcntl features float getopt glob inttypes limits locale"
        " malloc math memory netdb poll pthread regex sched semaphore setjmp signal stdarg stdatomic stdbool stddef"
        " stdint stdio stdlib string strings syslog termios threads time unistd wchar windows"
    )
)
HEADER_FOLDERS = ("sys/", "linux/", "netinet/", "arpa/")

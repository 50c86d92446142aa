"""Lists the names that well-known packages and classes declare, to choose among a file's wildcard imports."""

_JAX_RS = """GET POST PUT PATCH DELETE HEAD OPTIONS Path ApplicationPath PathParam QueryParam HeaderParam FormParam
    Consumes Produces"""
_PERSISTENCE = """Entity Table Id Column GeneratedValue GenerationType OneToMany ManyToOne OneToOne ManyToMany
    JoinColumn JoinTable MappedSuperclass Embeddable Embedded Enumerated Transient EntityManager"""
_ASSERTIONS = """assertEquals assertNotEquals assertArrayEquals assertTrue assertFalse assertNull assertNotNull
    assertSame assertNotSame assertThrows fail"""
_REQUESTS = "get post put patch delete head options request"
_KTOR_ROUTING = "routing route Route Routing"
_NAMES = {
    "java.lang": """Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Void Cloneable Runtime
        Process ProcessBuilder ClassLoader Package Record StackTraceElement StringBuffer Readable
        ArithmeticException ArrayIndexOutOfBoundsException ArrayStoreException ClassCastException
        ClassNotFoundException CloneNotSupportedException IllegalAccessException IndexOutOfBoundsException
        InstantiationException InterruptedException NoSuchFieldException NoSuchMethodException NullPointerException
        NumberFormatException ReflectiveOperationException SecurityException StringIndexOutOfBoundsException
        AssertionError LinkageError NoClassDefFoundError NoSuchMethodError OutOfMemoryError StackOverflowError""",
    "org.springframework.web.bind.annotation": """RestController RequestMapping GetMapping PostMapping PutMapping
        PatchMapping DeleteMapping RequestMethod PathVariable RequestParam RequestBody RequestHeader ResponseBody
        ResponseStatus ModelAttribute ExceptionHandler ControllerAdvice RestControllerAdvice CrossOrigin""",
    "org.springframework.web.service.annotation": """HttpExchange GetExchange PostExchange PutExchange PatchExchange
        DeleteExchange""",
    "org.springframework.context.annotation": "Bean Configuration Import Primary Profile Lazy Scope ComponentScan",
    "org.springframework.test.web.servlet.request.MockMvcRequestBuilders": f"{_REQUESTS} multipart",
    "org.springframework.restdocs.mockmvc.RestDocumentationRequestBuilders": f"{_REQUESTS} multipart",
    "io.restassured.RestAssured": f"{_REQUESTS} given when with",
    "io.restassured.module.mockmvc.RestAssuredMockMvc": f"{_REQUESTS} given when with",
    "io.micronaut.http.annotation": "Controller Get Post Put Patch Delete Head Options Body Filter ServerFilter Error",
    "retrofit2.http": "GET POST PUT PATCH DELETE HEAD OPTIONS",
    "androidx.room": "Entity Dao Query Insert Update Delete Upsert Relation Junction Embedded Database TypeConverter",
    "androidx.compose.runtime": "Composable",
    "io.ktor.server.routing": f"{_KTOR_ROUTING} {_REQUESTS}",
    "io.ktor.routing": f"{_KTOR_ROUTING} {_REQUESTS}",
    "io.ktor.server.application": "Application ApplicationCall",
    "io.ktor.application": "Application ApplicationCall",
    "io.ktor.server.testing": "testApplication withTestApplication handleRequest",
    "io.ktor.resources": "Resource",
    "io.ktor.client": "HttpClient",
    "io.ktor.http": "HttpMethod HttpStatusCode",
    "kotlin.test": f"Test BeforeTest AfterTest assertFailsWith assertIs {_ASSERTIONS}",
    "feign": "RequestLine",
    "org.springframework.stereotype": "Component Controller Service Repository",
    "org.springframework.beans.factory.annotation": "Autowired Qualifier Value",
    "javax.ws.rs": _JAX_RS,
    "jakarta.ws.rs": _JAX_RS,
    "javax.persistence": _PERSISTENCE,
    "jakarta.persistence": _PERSISTENCE,
    "lombok": "Getter Setter Data Value Builder NoArgsConstructor AllArgsConstructor RequiredArgsConstructor",
    "org.junit": "Test Before After BeforeClass AfterClass Rule Ignore Assert",
    "org.junit.jupiter.api": "Test BeforeEach AfterEach BeforeAll AfterAll Disabled DisplayName Nested Assertions",
    "org.junit.Assert": _ASSERTIONS,
    "org.junit.jupiter.api.Assertions": _ASSERTIONS,
    "org.mockito.Mockito": "mock spy when verify times never doReturn doThrow doAnswer doNothing",
}


def _by_name() -> dict[str, list[str]]:
    homes: dict[str, list[str]] = {}
    for home, names in _NAMES.items():
        for name in names.split():
            homes.setdefault(name, []).append(home)
    return homes


PACKAGES_OF = _by_name()

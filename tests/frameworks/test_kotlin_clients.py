SOURCE = """
import io.ktor.client.HttpClient
import io.ktor.client.request.post
import retrofit2.http.GET

interface Notes {
    @GET("notes/{id}")
    suspend fun load(@Path("id") id: Int): Note
}

class Sync(private val http: HttpClient) {
    suspend fun push(id: Int) = http.post("https://notes.example/notes/$id/sync") { }
}
"""


def test_retrofit_and_ktor_give_api_calls(space):
    space.index({"Notes.kt": SOURCE}, "--skip-blame")
    assert space.sql("SELECT method, url, host FROM api_calls ORDER BY line") == [
        ("GET", "/notes/{id}", None),
        ("POST", "/notes/{id}/sync", "notes.example"),
    ]

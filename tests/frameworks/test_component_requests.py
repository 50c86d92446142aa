"""The requests that components of Vue, Nuxt, Svelte and Angular send, and the flows that start at their pages."""

FILES = {
    "nuxt/package.json": '{"dependencies": {"nuxt": "^3"}}',
    "nuxt/nuxt.config.ts": "export default defineNuxtConfig({})",
    "nuxt/server/api/notes/[id].get.ts": "export default defineEventHandler(() => 1)",
    "nuxt/pages/index.vue": "<template><NoteCard /></template>",
    "nuxt/components/NoteCard.vue": """
        <script setup>
        const form = reactive({ id: "" })
        const { data } = await useFetch(() => `/api/notes/${form.id}`)
        const drop = () => $fetch("/api/notes", { method: "delete" })
        </script>
        """,
    "nuxt/components/Old.vue": """
        <script>
        export default {
          data: () => ({ user: { id: null } }),
          asyncData({ $axios }) { return $axios.$get("/api/old") },
          methods: { save() { this.$http.put(`/api/users/${this.user.id}/name`) } },
        }
        </script>
        """,
    "kit/src/routes/+page.js": 'export const load = ({ fetch }) => fetch("/api/lamps", { method: "POST" })',
    "kit/src/routes/+page.svelte": """
        <script>
          import { base } from "$app/paths"
          export let id = ""
        </script>
        <button on:click={() => fetch(`${base}/api/lamps/${id}/glow`)} />
        """,
    "ng/bells.ts": """
        import { HttpClient } from "@angular/common/http"
        import { inject } from "@angular/core"
        export class Bells {
          http = inject(HttpClient)
          ring() { return this.http.request("PATCH", "/api/bells") }
        }
        """,
}


def test_requests_are_found_and_a_page_reaches_those_of_its_components(space):
    space.index(FILES, "--skip-blame")
    assert set(space.sql("SELECT method, url FROM api_calls")) == {
        ("GET", "/api/notes/{id}"),
        ("DELETE", "/api/notes"),
        ("GET", "/api/old"),
        ("PUT", "/api/users/{id}/name"),
        ("POST", "/api/lamps"),
        ("GET", "/api/lamps/{id}/glow"),
        ("PATCH", "/api/bells"),
    }
    space.run("link", "site", "shop")
    steps = space.sql("SELECT name FROM flows WHERE view = 'full' AND depth = 2 AND path LIKE 'nuxt/server/%'")
    assert steps == [("GET /api/notes/{id}",)]

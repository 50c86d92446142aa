"""Reads templates, components and notebooks: files that mix code with something else.

Most become files of a program. Their reader writes a *projection*, which is the file's code as plain source text:

    <script setup>import Price from "./Price.vue"</script>     import Price from "./Price.vue"
    <template>                                                 $$markup: {
      <Price v-for="item in cart" :of="total(item)" />         for (const item of cart) {
    </template>                                                $$render(Price, {"of": total(item)}); } }

The language's own walker reads that text, and `projection.py` then moves each position back to the file.
"""

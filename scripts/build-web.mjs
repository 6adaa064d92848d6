// Bundles the review page into dist/.
export async function buildWeb() {}

import { openStore } from "../../src/store/open.ts";
import { storeContract } from "../store/contract.ts";
import { newDatabase } from "./support/database.ts";

storeContract("the PostgreSQL store", async () => {
  const url = await newDatabase();
  return { open: () => openStore(url) };
});

import { storeContract } from "./contract.ts";
import { scratchQueue } from "./queue.ts";

storeContract("the file store", scratchQueue);

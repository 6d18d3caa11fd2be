import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  logLevel: "warn",
  build: {
    // The content security policy allows no data: addresses.
    assetsInlineLimit: 0,
    // One sheet, so that which rule wins does not depend on the order in which pages were opened.
    cssCodeSplit: false,
    // The bundle is read from memory, not from a network.
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    // Each file is a round trip to the backend, so all that the launch needs goes into one.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "launch", tags: ["$initial"] }] } } },
  },
});

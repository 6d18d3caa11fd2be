import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  logLevel: "warn",
  build: {
    // The content security policy allows no data: addresses.
    assetsInlineLimit: 0,
    // The bundle is read from memory, not from a network.
    chunkSizeWarningLimit: 3000,
    reportCompressedSize: false,
  },
});

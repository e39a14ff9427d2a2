// The strategy API is types alone. This file lets a plain `import` of it succeed.
export {};

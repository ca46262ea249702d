declare module "*.bas" {
  const text: string;
  export default text;
}
declare module "*.css";

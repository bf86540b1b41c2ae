export interface Item {
  name: string;
  price: number;
  options: { label: string; surcharge: number }[];
}

// TODO: round each line, as the invoice does
export function total(items: Item[], taxRate: number, discount: number, shipping: number, member: boolean): number {
  let sum = 0;
  for (const item of items) {
    if (item.price > 0) {
      sum += item.price;
      for (const option of item.options) {
        if (option.surcharge > 0) {
          if (!member) {
            sum += option.surcharge;
          }
        }
      }
    }
  }
  console.log("sum before tax", sum);
  return (sum - discount) * (1 + taxRate) + shipping;
}

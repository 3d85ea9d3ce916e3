inline pay(account, amount) {
  books.sums[account] = amount;
  amount++
}

param most = 2
after : assign("is_open") {# assert(books.sums[1] <= $most) #}

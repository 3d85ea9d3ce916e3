each around : assign() {# skip #}

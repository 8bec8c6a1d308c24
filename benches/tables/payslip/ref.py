# The tax on an income, less a benefit for children that is withdrawn from high earners.
def tax_on(income):
    allowance = 12570
    if income > 100000:
        allowance = max(0, allowance - (income - 100000) // 2)
    taxable = max(0, income - allowance)
    tax = min(taxable, 37700) * 20
    if taxable > 37700:
        tax += (min(taxable, 125140) - 37700) * 40
    if taxable > 125140:
        tax += (taxable - 125140) * 45
    return (tax + 50) // 100


def benefit_for(income, children):
    if children == 0:
        return 0
    benefit = 1331 + 881 * (children - 1)
    if income >= 80000:
        return 0
    if income > 60000:
        benefit -= benefit * ((income - 60000) // 200) // 100
    return benefit


for _ in range(int(input())):
    income, children = map(int, input().split())
    due = tax_on(income) - benefit_for(income, children)
    if due == 0:
        print("settled")
    elif due < 0:
        print("refund", -due)
    else:
        print("pay", due)
